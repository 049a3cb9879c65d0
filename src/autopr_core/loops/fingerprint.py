"""Serializes the inputs of a journal entry. The format is stored, so it must not follow class definitions."""

from collections.abc import Mapping
from dataclasses import dataclass

from autopr_core.changes.branch import Revision

# Always serialized, in this order. Changing this tuple invalidates every stored journal.
_FIXED_SETTING_NAMES = (
    *("base", "template", "draft", "labels", "reviewers", "assignees", "language", "instructions"),
    *("test_command", "setup_command", "test_timeout", "signoff", "protected_paths"),
    *("diff_file_chars", "diff_total_chars", "provider", "base_url", "model", "model_timeout"),
    *("context_tokens", "embedding_model", "max_calls", "max_tokens", "max_seconds", "replay"),
    *("sandbox", "sandbox_image", "sandbox_mounts", "dry_run", "from_file"),
)


@dataclass(frozen=True)
class SerializedInput:
    """An input that contributes exactly `text` to a fingerprint."""

    text: str

    def __repr__(self) -> str:
        return self.text


def serialize_settings(values: Mapping[str, object], defaults: Mapping[str, object]) -> SerializedInput:
    """Serialize `values`. A setting outside the fixed names counts only if it differs from its default."""
    names = list(_FIXED_SETTING_NAMES)
    for name in sorted(values):
        if name not in _FIXED_SETTING_NAMES and values[name] != defaults[name]:
            names.append(name)
    assignments = ", ".join(f"{name}={values[name]!r}" for name in names)
    return SerializedInput(f"Settings({assignments})")


def serialize_revision(revision: Revision) -> SerializedInput:
    return SerializedInput(f"Revision(sha={revision.sha!r}, branch={revision.branch!r})")
