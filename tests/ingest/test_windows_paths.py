"""What a `file:` URL means on Windows. The logic is pure, so it is tested on any system."""

from pathlib import PureWindowsPath
from urllib.parse import unquote

import pytest

from wsdlhunter.ingest.local import is_on_another_share, split_file_url
from wsdlhunter.wsdl.references import absolute

ON_SHARE = PureWindowsPath(r"\\files\soa team\orders\Orders.wsdl").as_uri()
ON_DISK = PureWindowsPath(r"C:\soa\orders\Orders.wsdl").as_uri()


@pytest.mark.parametrize(
    ("root", "written", "meant"),
    [
        (ON_SHARE, "types.xsd", r"\\files\soa team\orders\types.xsd"),
        (ON_SHARE, r"..\common\types.xsd", r"\\files\soa team\common\types.xsd"),
        (ON_SHARE, r"\\FILES\SOA Team\types.xsd", r"\\files\soa team\types.xsd"),
        (ON_SHARE, "file://files/soa%20team/types.xsd", r"\\files\soa team\types.xsd"),
        (ON_SHARE, "file://///files/soa%20team/types.xsd", r"\\files\soa team\types.xsd"),
        (ON_SHARE, r"D:\types.xsd", r"D:\types.xsd"),
        (ON_DISK, "../types.xsd", r"C:\soa\types.xsd"),
        (ON_DISK, "file://localhost/D:/types.xsd", r"D:\types.xsd"),
        (ON_DISK, "file:/d%3A/types.xsd", r"D:\types.xsd"),
        ("file://localhost/soa/a.wsdl", "types.xsd", r"\\localhost\soa\types.xsd"),
    ],
)
def test_an_import_on_a_disk_or_on_the_named_share_is_read(root, written, meant):
    url = absolute(written, root)

    anchor, steps = split_file_url(url, windows=True)

    assert anchor.joinpath(*map(unquote, steps)) == PureWindowsPath(meant)
    assert not is_on_another_share(url, root, windows=True)


@pytest.mark.parametrize("root", [ON_SHARE, ON_DISK])
@pytest.mark.parametrize(
    "written",
    [
        r"\\other\soa team\types.xsd",
        r"\\files\payroll\types.xsd",
        "file://other/soa/types.xsd",
        "file://localhost/c$/types.xsd",
        r"\\.\pipe\types",
        "%5C%5Cother%5Csoa%5Ctypes.xsd",
    ],
)
def test_no_other_share_is_touched(root, written):
    assert is_on_another_share(absolute(written, root), root, windows=True)


def test_an_import_cannot_climb_to_the_next_share():
    url = absolute("../../payroll/types.xsd", ON_SHARE)

    assert is_on_another_share(url, ON_SHARE, windows=True)
