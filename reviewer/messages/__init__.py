"""What the product tells its users, as data. A front words it from the catalogue in `locales` when it is shown."""

from reviewer.messages.message import Front, Message, Text, lines, worded

__all__ = ["Front", "Message", "Text", "lines", "worded"]
