"""The debugger's questions. Each is answered from the tape and the timeline."""
