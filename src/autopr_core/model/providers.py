"""Providers are presets of one client. This decides where a prompt goes, and with which key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.model import GitHubModelsRetired
from autopr_core.errors.system import BadSetting


@dataclass(frozen=True)
class Preset:
    url: str
    key_variable: str | None = None
    model: str | None = None
    context_tokens: int | None = None


PRESETS = {
    "openai": Preset("https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.4-mini"),
    "anthropic": Preset("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "claude-sonnet-5"),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openai/gpt-5.4-mini"),
    "ollama": Preset("http://127.0.0.1:11434/v1", context_tokens=4096),
}
_GITHUB_MODELS = {
    "github",
    "github-models",
    "github_models",
    "models.github.ai",
    "models.inference.ai.azure.com",
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(repr=False)
    context_tokens: int | None

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


def advise_on_keys(environment: Mapping[str, str]) -> str:
    """Which provider to name, for each whose usual key is set already."""
    if environment.get("AUTOPR_API_KEY"):  # that one would be sent in its place
        return ""
    return " ".join(
        f"{preset.key_variable} is set: add AUTOPR_PROVIDER={name} to use it."
        for name, preset in PRESETS.items()
        if preset.key_variable and environment.get(preset.key_variable, "").strip()
    )


def choose_endpoint(
    provider: str | None,
    base_url: str | None,
    model: str | None,
    key: str | None,
    environment: Mapping[str, str],
) -> Result[Endpoint | None, Problem]:
    """None until the user names a provider or a URL: a key lying in the environment is not consent."""
    provider = provider and provider.lower()
    if {provider, base_url and urlsplit(base_url).hostname} & _GITHUB_MODELS:
        return Failure(GitHubModelsRetired())
    if provider and provider not in PRESETS:
        return Failure(BadSetting("AUTOPR_PROVIDER", f"{provider!r} is not one of {', '.join(PRESETS)}."))
    preset = PRESETS.get(provider or "")
    if not (url := (base_url or (preset.url if preset else "")).rstrip("/")):
        return Success(None)

    owner = next((known for known in PRESETS.values() if known.url == url), None)
    if owner and owner.key_variable:
        key = key or environment.get(owner.key_variable, "").strip()
        if not key:
            return Failure(BadSetting("AUTOPR_API_KEY", f"neither it nor {owner.key_variable} is set."))
    if key and not (key.isascii() and key.isprintable()):
        return Failure(BadSetting("AUTOPR_API_KEY", "the key holds a character that no key has."))
    preset = preset or owner or Preset(url)
    if not (model := model or preset.model):
        return Failure(BadSetting("AUTOPR_MODEL", "it is not set, and this endpoint has no default model."))
    return Success(Endpoint(url, model, key, preset.context_tokens))
