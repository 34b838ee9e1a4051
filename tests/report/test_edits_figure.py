from ch_ray.report.figures import edits, style
from ch_ray.report.measures.digest import EntryUse
from tests.report.trials import study, trial


def legend(kind, monkeypatch):
    monkeypatch.setattr(style, "plate", lambda figure, *_: figure)
    unused = dict.fromkeys(("calls", "clean", "stood", "inherited", "presses"), 0)
    entries = [EntryUse(kind=kind, id="doors", edits=2, **unused)]
    figure = edits.draw(
        study(trial("continual", 0, [], 100, edits={kind: {1: 2}}, entries=entries)).panels[0], ""
    )
    [drawn] = figure.legends
    colours = {
        text.get_text(): patch.get_facecolor()
        for text, patch in zip(drawn.texts, drawn.legend_handles, strict=True)
    }
    return colours, {bar.get_facecolor() for bar in figure.axes[0].patches if bar.get_height()}


def test_edits_of_modules_have_a_colour_of_their_own_where_there_are_any(monkeypatch):
    colours, bars = legend("module", monkeypatch)
    assert (len({*colours.values()}), bars) == (5, {colours["modules"]})
    assert "modules" not in legend("skill", monkeypatch)[0]
