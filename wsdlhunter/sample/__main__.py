"""Serve the sample registry on loopback until interrupted, and print its address."""

from argparse import ArgumentParser
from contextlib import suppress
from time import sleep

from wsdlhunter.sample.server import serve


def main() -> None:
    parser = ArgumentParser(prog="python -m wsdlhunter.sample", description=__doc__)
    parser.add_argument("--services", type=int, metavar="N", help="generate this many services")
    parser.add_argument("--seed", type=int, default=1, help="varies the generated services")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    options = parser.parse_args()
    if options.services is not None and options.services < 0:
        parser.error("--services cannot be negative")
    try:
        with (
            serve(options.services, options.seed, options.port) as server,
            suppress(KeyboardInterrupt),
        ):
            print(server.url, flush=True)
            while True:
                sleep(3600)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port} ({error}); choose another --port")


if __name__ == "__main__":
    main()
