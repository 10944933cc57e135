"""A conversation is a tree, and a page shows one branch of it."""

from collections import defaultdict
from collections.abc import Iterator

from chatapp.chat.models import Conversation, Status


class Tree:
    """Only ids are loaded. A message's id is always above its parent's."""

    def __init__(self, conversation: Conversation) -> None:
        messages = conversation.messages.order_by("id")
        rows = messages.values_list("id", "parent_id", "status")
        self.running = [id_ for id_, _, status in rows if status == Status.STREAMING]
        self._parents: dict[int, int | None] = {id_: parent for id_, parent, _ in rows}
        self._children: dict[int | None, list[int]] = defaultdict(list)
        for message_id, parent_id in self._parents.items():
            self._children[parent_id].append(message_id)

    def __contains__(self, message_id: int) -> bool:
        return message_id in self._parents

    def newest_under(self, message_id: int | None) -> int | None:
        """The latest message in that one's subtree, or in the whole tree for None."""
        subtree, newest = {message_id}, message_id
        for child, parent in self._parents.items():
            if parent in subtree:
                subtree.add(newest := child)
        return newest

    def path_to(self, message_id: int | None) -> list[int]:
        return list(self._upwards(message_id))[::-1]

    def versions_of(self, message_id: int) -> list[int]:
        """The message and its siblings, oldest first."""
        return self._children[self._parents[message_id]]

    def leaves(self) -> list[int]:
        """The last message of each branch, oldest first."""
        return [id_ for id_ in self._parents if id_ not in self._children]

    def _upwards(self, message_id: int | None) -> Iterator[int]:
        while message_id is not None:
            yield message_id
            message_id = self._parents[message_id]
