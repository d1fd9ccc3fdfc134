"""The things that an install can own. Each is added by a splice that its removal undoes exactly.

The fields of these classes are the stored format of `agentkit.lock`.
"""

from agentkit.install.pieces.blocks import HookBlock, IgnoreBlock, MarkdownBlock
from agentkit.install.pieces.json import JsonContainer, JsonItem, JsonMember, JsonWrap
from agentkit.install.pieces.toml import TomlTable, TomlWrap
from agentkit.install.pieces.whole import HookWrapper, Link, WholeFile
from agentkit.install.pieces.yaml import PreCommitEntry, Setting, YamlContainer

__all__ = [
    "AnyContainer",
    "AnyPiece",
    "HookBlock",
    "HookWrapper",
    "IgnoreBlock",
    "JsonItem",
    "JsonMember",
    "JsonWrap",
    "Link",
    "MarkdownBlock",
    "PreCommitEntry",
    "Setting",
    "TomlTable",
    "TomlWrap",
    "WholeFile",
]

AnyPiece = (
    HookBlock
    | HookWrapper
    | IgnoreBlock
    | JsonItem
    | JsonMember
    | JsonWrap
    | Link
    | MarkdownBlock
    | PreCommitEntry
    | Setting
    | TomlTable
    | TomlWrap
    | WholeFile
)
AnyContainer = JsonContainer | YamlContainer
