"""The allow-list of untracked files that are copied into the sandbox.

Whatever is in the sandbox can reach the model, so a file is copied only if a rule here identifies it as an
installed dependency, a build cache or a generated file.
"""

import posixpath
import re
from collections.abc import Callable, Collection

from autopr_core.secrets import holds_secrets, redact

ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")  # entries that identify a Python environment by any name

_DEPENDENCY_NAMES = {"node_modules", "bower_components", "__pypackages__", ".eggs"}
_YARN_STATE = re.compile(r"(^|/)(\.pnp\.[\w.]+|\.yarn/(cache|unplugged|releases|plugins|install-state\.gz))$")
# These names are common, so each counts only beside the manifest of a tool that writes it.
_MANIFESTS_BY_DIRECTORY = {
    "target": ("Cargo.toml",),
    "vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml"),
    "deps": ("mix.exs",),
    "Pods": ("Podfile",),
}
_BUILD_ARTIFACT = re.compile(
    r"""(?x) \.(so(\.\d+){0,3}|pyd|dylib|dll|node|wasm|mo)$
      | (^|/)( _{0,2}version_{0,2}\.py | \.python-version | \.node-version | \.nvmrc | \.tool-versions
             | Cargo\.lock | Gemfile\.lock | go\.sum | go\.work(\.sum)? )$
      | _pb2(_grpc)?\.pyi?$ | \.pb(\.gw)?\.(go|cc|h)$ | _pb\.(js|rb|d\.ts)$"""
)
_GENERATED_CODE = re.compile(r"(^|/)(_*generated_*/|zz_generated)|[._](generated|gen|g)\.\w+$")
_GENERATED_HEADER = re.compile(rb"Code generated .{0,200}DO NOT EDIT|@generated\b")
_ENVIRONMENT_ENTRIES = {"pyvenv.cfg", ".gitignore", "bin", "lib", "lib64", "include", "share", "src"}
_EGG_INFO_ENTRIES = {"PKG-INFO", "SOURCES.txt", "entry_points.txt", "requires.txt", "top_level.txt"}
_CODE_SUFFIXES = (".py", ".pyi", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".dart", ".cs")
_SCRIPT_OUTPUT_DIRECTORIES = {"dist", "build", "lib", "out", "esm", "cjs"}
_SCRIPT_OUTPUT_SUFFIXES = (".js", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".css", ".json")
# Below a dependency directory: package manager credentials, and caches of the project's own files.
_PRIVATE_NAMES = {".git", ".npmrc", ".pypirc", ".netrc", "pip.conf", "pip.ini"}
_PRIVATE_SUFFIXES = ("node_modules/.cache", "node_modules/.vite", "conda-meta/state", "bin/postactivate")
_USER_VARIABLE = re.compile(r"(?m)^(?:export|setenv|set -g?x) (?!_OLD_|VIRTUAL_ENV|PATH\b|PS1\b)\w++[= ].*")


def is_dependency(path: str, tracked_paths: Collection[str]) -> bool:
    """Return whether the name of `path` identifies installed dependencies or a build cache."""
    parent, name = posixpath.split(path)
    if name in _DEPENDENCY_NAMES or name.endswith(".egg-info") or _YARN_STATE.search(path):
        return True
    manifests = _MANIFESTS_BY_DIRECTORY.get(name, ())
    return any(posixpath.join(parent, manifest) in tracked_paths for manifest in manifests)


def is_build_artifact(path: str) -> bool:
    """Return whether `path` is a compiled library, a version file or protocol buffer code."""
    return bool(_BUILD_ARTIFACT.search(path)) and not holds_secrets(path)


def is_generated_code(path: str, read_head: Callable[[], bytes]) -> bool:
    """Return whether the name of `path`, or the header that `read_head` returns, marks it as generated."""
    if not path.endswith(_CODE_SUFFIXES):
        return False
    return bool(_GENERATED_CODE.search(path) or _GENERATED_HEADER.search(read_head()))


def is_script_output(path: str, read_build_settings: Callable[[str], str | None]) -> bool:
    """Return whether `path` is a script in the output directory of an npm package.

    `read_build_settings` returns a directory's package.json and tsconfig.json, or None if it has neither.
    """
    if not path.endswith(_SCRIPT_OUTPUT_SUFFIXES) or holds_secrets(path):
        return False
    parts = path.split("/")
    for index, name in enumerate(parts[:-1]):
        settings = (
            read_build_settings("/".join(parts[:index])) if name in _SCRIPT_OUTPUT_DIRECTORIES else None
        )
        if settings is not None:
            is_declared = re.search(rf'(?<![\w-]){name}/|(outDir": ?"|-d |-dir )(\./)?{name}\b', settings)
            return name == "dist" or bool(is_declared)
    return False


def is_foreign_entry(directory_name: str, sibling_names: Collection[str], name: str) -> bool:
    """Return whether `name`, at the top of a dependency directory, was not put there by its tool."""
    if "pyvenv.cfg" in sibling_names:
        return name not in _ENVIRONMENT_ENTRIES
    return directory_name.endswith(".egg-info") and name not in _EGG_INFO_ENTRIES


def is_private_in_dependency(path: str) -> bool:
    """Return whether `path`, which is below a dependency directory, can hold the user's own data."""
    return posixpath.basename(path) in _PRIVATE_NAMES or path.endswith(_PRIVATE_SUFFIXES)


def remove_user_variables(activation_script: str) -> str:
    """Return a Python environment's `activation_script` without the variables that a user appended to it."""
    return redact(_USER_VARIABLE.sub("", activation_script))


def is_build_cache(path: str, tracked_paths: Collection[str]) -> bool:
    """Return whether `path` is kept between test runs. Its tool detects stale entries by itself."""
    parent, name = posixpath.split(path)
    if name == "target":
        return posixpath.join(parent, "Cargo.toml") in tracked_paths
    return name == "__pycache__"


def get_module_name(path: str) -> str:
    """Return the file name of `path` without any extension."""
    return posixpath.basename(path).partition(".")[0]
