"""The MCP door. `tools` faces the client; each call runs one of `tasks` in a `worker` process of its own."""
