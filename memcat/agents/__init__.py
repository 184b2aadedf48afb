"""What one must know of Claude Code and Codex, for their scanners, the hook, audit and run.

The hook loads this file on every tool call, so it imports nothing.
"""


class Agent:
    """Where an agent keeps its files."""

    name: str  # as in `Store.agent`
    program: str
    variable: str  # moves its config folder
    folder: str  # its config folder in the home, and its folder in a project
    other_variables: tuple[str, ...]  # move some of its files
    signs: tuple[str, ...]  # any of these marks a config folder
    hooks_file: str
    instruction_files: tuple[str, ...]
    memory_folders: tuple[str, ...]
    conversation_folders: tuple[str, ...]
    shared_histories: tuple[str, ...]  # each line is from another conversation
    fixed: tuple[str, ...]  # the JSON paths that it needs to resume a conversation
    remembered: tuple[str, ...]  # its memory and conversations, without keys and settings
    derived = ""  # a pattern for what it rebuilds from those, and could bring back from


class ClaudeCode(Agent):
    name = "claude-code"
    program = "claude"
    variable = "CLAUDE_CONFIG_DIR"
    folder = ".claude"
    other_variables = ("CLAUDE_CODE_TMPDIR",)
    signs = ("projects",)
    hooks_file = "settings.json"
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md")
    memory_folders = ("memory", "agent-memory", "agent-memory-local")
    conversation_folders = ("projects",)
    shared_histories = ("history.jsonl",)
    fixed = ("cwd", "sessionId", "uuid", "parentUuid", "message.content.id")
    remembered = (
        *("projects", "CLAUDE.md", "agent-memory", "plans", "tasks", "todos"),
        *shared_histories,
    )
    local_settings = ".claude/settings.local.json"  # in a project, and kept out of its git
    shared_settings = ".claude/settings.json"
    memory_setting = "autoMemoryDirectory"


class Codex(Agent):
    name = "codex"
    program = "codex"
    variable = "CODEX_HOME"
    folder = ".codex"
    other_variables = ("CODEX_SQLITE_HOME",)
    signs = ("sessions", "config.toml")
    hooks_file = "hooks.json"
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    memory_folders = ("memories", "memories_v2")
    conversation_folders = ("sessions", "archived_sessions")
    shared_histories = ("history.jsonl", "session_index.jsonl")
    fixed = ("payload.cwd", "payload.id", "payload.call_id", "payload.runtime_workspace_roots")
    remembered = (*conversation_folders, *memory_folders, "AGENTS.md", *shared_histories)
    derived = "*.sqlite*"


CLAUDE_CODE, CODEX = ClaudeCode(), Codex()
AGENTS: dict[str, Agent] = {CLAUDE_CODE.name: CLAUDE_CODE, CODEX.name: CODEX}
