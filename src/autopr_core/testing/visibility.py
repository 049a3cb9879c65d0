"""Which of the machine's and the project's files a sandbox may see."""

import posixpath
import re
from collections.abc import Collection, Iterable

from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.secrets import holds_secrets

SYSTEM = [
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/os-release"),
    *("/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/services", "/etc/protocols"),
    *("/etc/localtime", "/etc/mime.types", "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/tls/certs"),
    *("/etc/pki/ca-trust", "/etc/ca-certificates", "/etc/maven/m2.conf", "/etc/maven/logging"),
]
# Below the home folder. Their parents hold credentials.
HOME_TOOLS = [".rustup", ".local/lib"]
HOME_CACHES = [".cargo/registry", ".cargo/git", "go/pkg/mod", ".m2/repository", ".m2/wrapper"]
# These are often links into an installation that is not on PATH itself.
PROGRAMS = ["python", "python3", "pytest", "uv", "poetry", "tox", "node", "npm", "pnpm", "yarn", "go", "java"]
PROGRAMS += ["mvn", "gradle", "git"]
TOOL_VARIABLES = ["JAVA_HOME", "GOROOT", "RUSTUP_HOME", "RUNNER_TOOL_CACHE"]
VIRTUAL_ENVIRONMENTS = [".venv", "venv"]

_INSTALLATION = {"pyvenv.cfg", "conda-meta", "Cellar", "libexec", "installs"}
_SHARED = ["/tmp", "/var/tmp", "/var/run", "/run", "/etc", "/proc", "/sys", "/dev", "/opt", "/mnt"]
_DOTENV = re.compile(r"(?i)(^|/)\.env[^/]*$|\.env$")


def contains(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_too_wide(folder: str, home: str) -> bool:
    """Whether it holds the user's own files, or other programs' sockets."""
    personal = [f"{home}/{name}" for name in (".local/share", ".config", ".cargo", ".cache", ".ssh")]
    return any(contains(folder, path) for path in [*personal, *_SHARED])


def installation(programs: str, beside: Collection[str], home: str, project: str) -> str:
    """What to mount for a folder of programs: its parent, if what is `beside` it shows an installation."""
    parent = posixpath.dirname(programs)
    # Another project's checkout may have bin and lib too.
    is_installed = not _INSTALLATION.isdisjoint(beside) or ("lib" in beside and ".git" not in beside)
    is_separate = not (is_too_wide(parent, home) or contains(parent, project))
    return parent if programs.endswith(("/bin", "/shims")) and is_installed and is_separate else programs


def outermost(paths: Iterable[str]) -> list[str]:
    unique = set(paths)
    return sorted(path for path in unique if not any(contains(other, path) for other in unique - {path}))


def is_dotenv(path: str) -> bool:
    return bool(_DOTENV.search(path)) and holds_secrets(path)


def is_withheld(tracked: str) -> bool:
    """A committed dotenv file stays out too, unless it is a test's fixture."""
    return is_dotenv(tracked) and kind_of(tracked) is not Kind.TEST


def is_ordinary(path: str) -> bool:
    return "\0" not in path and {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def folders_of(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders
