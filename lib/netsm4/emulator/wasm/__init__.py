"""Write WebAssembly from Python, compile it to machine code, and reach its memory."""
