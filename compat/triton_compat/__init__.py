"""Find out on which Triton releases your GPU kernels are right. The command line is the only public interface."""
