//! Fisher information, the Cramér–Rao bound, limit laws and the delta method.
