#include <cstdio>

const char* try_managed_memory();

int main() { std::puts(try_managed_memory()); }
