from __future__ import annotations

from memcat.cli import options, output


def command(
    config: options.Config = None, data_dir: options.DataDir = None, as_json: options.Json = False
) -> None:
    """List the installed scanners, and how each was tested.

    A scanner that finds its stores by itself needs no entry in the policy file.

    \b
      memcat scanners --json
    """
    from importlib.metadata import entry_points

    from memcat.sources.scanner import ENTRY_POINTS, load_scanners

    scanners, problems = load_scanners()
    packages = {e.name: e.dist.name if e.dist else "" for e in entry_points(group=ENTRY_POINTS)}
    listed = [
        {
            "name": name,
            "title": scanner.title or name,
            "systems": list(scanner.systems),
            "evidence": scanner.evidence,
            "automatic": scanner.automatic,
            "remote": scanner.remote,
            "package": packages.get(name, ""),
        }
        for name, scanner in scanners.items()
    ]
    if as_json:
        output.print_json({"scanners": listed, "problems": problems})
    else:
        rows = (
            (
                name,
                scanner.title,
                ", ".join(scanner.systems),
                scanner.evidence,
                "by itself" if scanner.automatic else "policy file",
                packages.get(name),
            )
            for name, scanner in scanners.items()
        )
        output.table(("Type", "Product", "Systems", "Evidence", "Found", "Package"), rows)
        output.print_problems(problems)
    output.finish(problems)
