"""The rules, one to a file and a folder to a topic. The engine finds each module's `rule`."""
