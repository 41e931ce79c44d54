"""The `grader` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from grader import __version__
from grader.model.errors import GraderError

# In the order that --help lists them. Each is the function of its name in that module.
COMMANDS = {
    "demo": "instructor",
    **dict.fromkeys(("start", "check", "hint", "debug", "pack", "quiz", "practice", "serve"), "student"),
    **dict.fromkeys(("grade", "merge", "review", "export", "gradebook", "merge-marks"), "instructor"),
    **dict.fromkeys(("new", "verify", "release"), "author"),
}


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Piped on Windows, output is in a code page, which lacks most of the world's letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = COMMANDS.get(cmd_name)
        return getattr(import_module(f"grader.cli.{module}"), cmd_name.replace("-", "_")) if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (GraderError, OSError) as error:
            from grader.model.text import visible

            click.echo(f"Error: {visible(str(error))}", err=True)
            ctx.exit(error.exit_code if isinstance(error, GraderError) else GraderError.exit_code)
        except KeyboardInterrupt:
            click.echo("\nStopped. What was finished is saved; the same command carries on from there.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def main() -> None:
    """Grade Python exercises and quizzes, or study with them. New here? Try `grader demo`."""
    gc.set_threshold(100_000)  # the default spends a tenth of start-up searching freshly imported modules
    atexit.register(gc.freeze)  # and as much again on the way out
