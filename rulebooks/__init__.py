"""The shipped rules, `ve2` and `lloyd`: the `.wpn` files here, read as one."""
