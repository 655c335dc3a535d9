"""What `inspect`, `bundle` and `diff` say alike of their sources."""

from typing import Annotated

import typer

SOURCE_HELP = "A WSDL file, a URL or a catalog id."

Online = Annotated[
    bool, typer.Option("--online", help="Download what a local file imports from the network.")
]
