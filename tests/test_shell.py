import shlex

import pytest

from wsdlhunter.shell import command_line


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"seeds=C:\lists\hosts.txt", r"seeds=C:\lists\hosts.txt"),
        (r"seeds=\\files\c$\My logs", r'"seeds=\\files\c$\My logs"'),
        ("seeds=D:\\My logs\\", '"seeds=D:\\My logs\\\\"'),
        ("scope=a.test,*.b.test", '"scope=a.test,*.b.test"'),
        ("url=http://h/a%20b?x=1&y=2|z", '"url=http://h/a%20b?x=1&y=2|z"'),
        ('url=http://h/"&calc', '"url=http://h/%22&calc"'),
        ("url=http://h/$(calc)`n”", '"url=http://h/%24(calc)%60n%E2%80%9D"'),
        ("url=http://h/%USERNAME%", '"url=http://h/%25USERNAME%25"'),
    ],
)
def test_a_word_stays_one_word_of_text(word, written):
    assert command_line(["-a", word], "win32") == f"-a {written}"
    assert shlex.split(command_line(["-a", word], "linux")) == ["-a", word]
