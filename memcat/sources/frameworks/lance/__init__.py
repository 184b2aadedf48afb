"""A LanceDB table, read and changed with pylance, which can also open its files one by one."""
