"""Whether this server can go on with a run that was started in any way, and how."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wsdlhunter.config import Config
from wsdlhunter.extract.profiles.loading import AUTO, builtin_profiles
from wsdlhunter.scope.remedies import CREDENTIALS, DB, FENCE, Command


def resumed(run: Command) -> Command:
    kept = {name: value for name, value in run.arguments.items() if name not in ("fresh", "retry")}
    return replace(run, arguments=kept)


def obstacle(run: Command, config: Config) -> str | None:
    """Why the server would not crawl as the run did."""
    if run.own_project:
        return "it belongs to a Scrapy project of your own"
    for name in ("seeds", "profile"):
        path = run.arguments.get(name)
        is_built_in = name == "profile" and (path or "").lower() in (AUTO, *builtin_profiles())
        if path and not (is_built_in or _exists(path) or _exists(f"{path}.toml")):
            return f"the server cannot find {path} from its folder"
    if run.credentials and not config.credentials:
        return f"it had credentials, and the server has no {CREDENTIALS}"
    if run.fence and config.fence and run.fence != config.fence:
        return f"it had another {FENCE} than the server has"
    return None


def settings_for(run: Command, config: Config) -> dict[str, str]:
    """The catalog and the credentials are the server's. The fence of either must hold."""
    settings = {k: v for k, v in run.settings.items() if k not in (DB, FENCE, CREDENTIALS)}
    return settings | ({FENCE: run.fence} if run.fence and not config.fence else {})


def _exists(path: str) -> bool:
    with suppress(OSError, RuntimeError):  # It is in the home of a user who is unknown here.
        return Path(path).expanduser().exists()
    return False
