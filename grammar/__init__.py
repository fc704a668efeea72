"""The Lark grammar of `.wpn` files: the `.lark` files here, read as one."""
