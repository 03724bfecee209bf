"""What formats make of a label: conversations, preference pairs and multiple-choice questions."""
