"""The formats that dialogues are read from. They stand apart so that a page can list them without loading Arrow."""

FORMATS = {"table": "Utterance table", "oasst": "Open-Assistant", "convokit": "ConvoKit", "chat": "Chat"}
