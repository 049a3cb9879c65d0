"""The argument lists and variables that confine a command."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autopr_core.secrets import redact

MEMORY = 4 << 30
FILE_SIZE = 2 << 30
TEMPORARY_SPACE = 1 << 30
PROCESSES = 4096
OUTPUT_LIMIT = 2 << 20
TEST_OUTPUT_LIMIT = 32 << 20  # the results are read from it

_FIXED = {
    "CI": "true",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",  # or a timeout would lose the output
    "npm_config_update_notifier": "false",
}
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}
_TOOLCHAIN = re.compile(
    r"PATH|LD_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|RUSTUP_(HOME|TOOLCHAIN)|PYENV_VERSION|TZ"
)
_DOWNLOADS = re.compile(
    r"(?i)(https?|no)_proxy|PIP_(INDEX_URL|NO_INDEX|FIND_LINKS)|UV_DEFAULT_INDEX|npm_config_registry|GOPROXY"
)
# Behind a proxy of its own, a download needs these. Only the system's certificates are mounted.
_CERTIFICATES = re.compile(
    r"(PIP_CERT|SSL_CERT_FILE|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS)=/etc/(ssl/certs|pki)/.+"
)
# The shells disagree on the letter for processes. A limit that is already lower stays.
_LIMITS = (
    f"{{ ulimit -c 0; ulimit -d {MEMORY >> 10}; ulimit -f {FILE_SIZE >> 9}; "
    f'ulimit -u {PROCESSES} || ulimit -p {PROCESSES}; }} 2>/dev/null; exec /bin/sh -c "$1"'
)


@dataclass(frozen=True)
class Mount:
    source: str
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Job:
    command: str
    directory: str
    mounts: tuple[Mount, ...]  # a folder comes before what is mounted inside it
    variables: Mapping[str, str]
    network: bool = False
    output_limit: int = OUTPUT_LIMIT  # bytes; of a longer output, both ends are kept


def variables(host: Mapping[str, str], home: str, *, network: bool, host_tools: bool) -> dict[str, str]:
    passed = {
        name: value
        for name, value in host.items()
        if (host_tools and _TOOLCHAIN.fullmatch(name))
        or (host_tools and network and _CERTIFICATES.fullmatch(f"{name}={value}"))
        or (
            network and _DOWNLOADS.fullmatch(name) and not re.search("[@?]", value) and redact(value) == value
        )
    }
    # Java takes its home from the password file.
    homes = {"HOME": home, "MAVEN_OPTS": f"-Duser.home={home}", "GRADLE_USER_HOME": f"{home}/.gradle"}
    return passed | _FIXED | homes | ({} if network else _OFFLINE)


def shell_arguments(job: Job) -> list[str]:
    return ["/bin/sh", "-c", _LIMITS, "sh", job.command]


def bwrap_arguments(job: Job) -> list[str]:
    arguments = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    arguments += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    arguments += ["--share-net"] * job.network
    for folder in ("/tmp", "/dev/shm"):
        arguments += ["--size", str(TEMPORARY_SPACE), "--tmpfs", folder]
    for mount in job.mounts:
        arguments += ["--bind" if mount.writable else "--ro-bind-try", mount.source, mount.target]
    for name, value in job.variables.items():
        arguments += ["--setenv", name, value]
    return [*arguments, "--remount-ro", "/", "--chdir", job.directory, "--", *shell_arguments(job)]


def container_arguments(job: Job, engine: str, image: str, name: str, user: str) -> list[str]:
    arguments = ["run", "--rm", f"--name={name}", "--pull=never", f"--user={user}", "--read-only"]
    arguments += ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none"]
    arguments += [f"--memory={MEMORY}", f"--pids-limit={PROCESSES}"]
    arguments += [f"--tmpfs=/tmp:exec,mode=1777,size={TEMPORARY_SPACE}", f"--workdir={job.directory}"]
    arguments += ["--network=none"] * (not job.network)
    if engine == "podman" and not user.startswith("0:"):
        arguments.append("--userns=keep-id")
    for mount in job.mounts:
        arguments.append(f"--volume={mount.source}:{mount.target}:{'rw' if mount.writable else 'ro'}")
    # Both engines would add the user's proxy settings, passwords included.
    proxies = [f"{scheme}_proxy" for scheme in ("http", "https", "ftp", "all")]
    blanks = dict.fromkeys([*proxies, *map(str.upper, proxies)], "")
    arguments += [f"--env={key}={value}" for key, value in {**blanks, **job.variables}.items()]
    shell, *rest = shell_arguments(job)
    return [*arguments, f"--entrypoint={shell}", "--", image, *rest]


def fix_for(name: str, detail: str) -> str:
    if name != "bwrap":
        return f"Install and start {name}, and set AUTOPR_SANDBOX_IMAGE to an image that it already has."
    if "RTM_NEWADDR" in detail or "uid map" in detail:
        return (
            "AppArmor may be restricting user namespaces. Load the bwrap-userns-restrict profile, or on a "
            "throwaway machine run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    return "Install bubblewrap 0.8 or newer and allow user namespaces, or set AUTOPR_SANDBOX=docker."
