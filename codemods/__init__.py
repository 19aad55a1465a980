"""tfmod's implementation. The command line is its only public interface."""
