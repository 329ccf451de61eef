"""Real runtimes. Only a `Worker` imports a module that loads one."""
