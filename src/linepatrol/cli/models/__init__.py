"""`linepatrol model`"""
