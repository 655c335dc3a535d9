"""`wsdlhunter sample`"""

from contextlib import ExitStack, suppress
from pathlib import Path
from time import sleep
from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.errors import UserError

app = typer.Typer()


@app.command()
def sample(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8470,
    release: Annotated[int, typer.Option(help="Which release the partner publishes.")] = 1,
    files: Annotated[
        Path | None, typer.Option(help="Write the intranet's log and web.config to this folder.")
    ] = None,
) -> None:
    """Serve the made-up registry, intranet and partner of the tutorials on this machine.

    Example: `wsdlhunter sample --files handed-over`
    """
    from wsdlhunter.sample import intranet, partner, server

    if not 1 <= release <= len(partner.releases()):
        raise UserError(f"--release takes a number from 1 to {len(partner.releases())}.")
    if files:
        _write(files, intranet.files())
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            served = stack.enter_context(server.serve(port=port, release=release))
        except OSError as error:
            raise UserError(
                f"Cannot listen on port {port}: {error.strerror}. "
                "Stop the sample if it is running already, or choose another --port."
            ) from None
        output.say(f"Registry: {served.url}")
        output.say(f"Partner:  {served.origin}{served.partner.wsdl_path} (release {release})")
        output.say(f"Intranet: http://{intranet.WIKI}/ with http_proxy={served.origin}")
        output.say("Press Ctrl-C to stop.")
        while True:
            sleep(3600)


def _write(folder: Path, texts: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            path = folder / name
            if path.exists() and path.read_bytes() != text.encode():
                raise UserError(f"{path} exists, and is not the sample's. Name another folder.")
            path.write_bytes(text.encode())
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
