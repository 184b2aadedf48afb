"""Texts that would make a careless parser quadratic. benchmarks/shapes.py times them."""

from tests.end_to_end.laptop.home import NAME


def awkward_shapes(size):
    """By file name. Each grows in step with `size`, which is about its length, and names her."""
    shapes = {
        "headings.md": "# a\n" * (size // 4),
        "rule.md": f"{'-|' * size}x\n",
        "front.md": f"---\nname: a{' ' * size}b\n---\n",
        "quotes.py": '\\"' * size,
        "comment.py": f"# a{' ' * size}b",
        "brackets.log": "{" * size,
        "slashes.jsonl": '{"a":"' + "\\" * size,
        "strings.py": f'"{NAME}", "{"a " * 99}", ' * (size // 200),
        "paragraph.md": f"{NAME} met Bo Chen.\n" * (size // 130),
        "unclosed.log": f'{{"name":"{NAME}",' * (size // 400),
    }
    return {name: f"{text} {NAME}\n" for name, text in shapes.items()}
