//! The rules language and its searches, through the library's public interface.

mod agreement;
mod random;
