"""Check that a run with these settings can work: the sandbox, the emulator, the key and the model.

Each model gets one tiny call, and a local one is downloaded if it must be. With a ROM of your own it
also plays a little, holds the map against what happens, and prints a report to put in a bug report.

examples:
  ch doctor
  ch doctor model=gemini-flash
  ch doctor game=red rom=red.gb model=relay
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_config, add_settings, given_settings


def declare(parser: ArgumentParser) -> None:
    add_settings(parser)
    add_config(parser)


def execute(arguments: Namespace) -> int:
    from ch_ray.cli.words import say
    from ch_ray.doctor import examine
    from ch_ray.settings import read_settings
    from ch_ray.student import or_the_student

    status = 0
    for finding in examine(read_settings(or_the_student(given_settings(arguments)))):
        say(
            f"{'FAIL' if finding.exit_status else 'ok':<6}{finding.name:<10}{' '.join(finding.words.split())}"
        )
        for line in finding.details:
            say(f"{'':<6}{line}")
        status = max(status, finding.exit_status)
    return status
