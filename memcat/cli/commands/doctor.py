from __future__ import annotations

from memcat.cli import options, output


def command(
    config: options.Config = None, data_dir: options.DataDir = None, as_json: options.Json = False
) -> None:
    """Check that memcat works on this machine. Exits 1 if it does not.

    It looks for refused folders, starts each hook, and purges a throwaway home. The output names
    nobody, so it can go into a bug report.

    \b
      memcat doctor
    """
    from memcat.doctor import examine
    from memcat.guard.rescue import open_despite_policy

    checks = examine(*open_despite_policy(config, data_dir))
    if as_json:
        output.print_json({"checks": checks})
    else:
        for check in checks:
            verdict, style = ("ok  ", "") if check.ok else ("FAIL", "bold red")
            output.say(f"{verdict} {check.name}: {check.found}", style)
            if check.next_step:
                output.say(check.next_step, indent=3)
    output.finish([], failed=not all(check.ok for check in checks))
