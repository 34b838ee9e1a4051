from ch_ray.journal.folder import Folder
from ch_ray.journal.outside import Relayed
from ch_ray.models.protocol import Request, User
from ch_ray.outside.transcript import Transcript


def test_code_that_has_changed_is_printed_whole_with_its_comments(tmp_path):
    def request(number):
        text = f"# Rules\nBe brief.\n# Code\n```python\n# ---\n# takes: {{}}\n# ---\nresult = {number}\n```"
        return Request(system="", messages=(User(text=text),))

    Transcript(Folder(tmp_path)).answered(request(1))
    printed = Transcript(Folder(tmp_path)).text("key", Relayed(role="evolver", request=request(2)))
    assert printed.endswith(
        "# Rules [as before]\n\n# Code\n```python\n# ---\n# takes: {}\n# ---\nresult = 2\n```"
    )
