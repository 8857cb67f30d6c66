from foldwise._confusion.immutable import frozen, same_items

__all__ = ["frozen", "same_items"]
