# What `make regress` needs, for a machine on which you are not root.
name: verbatim
channels:
  - conda-forge
dependencies:
  - gcc=12
  - gxx=12
  - conda-gcc-specs
  - binutils
  - sysroot_linux-64=2.34
  - make
  - pkgconf
  - perl
  - verilator=5.052
  - jansson
  - libdeflate
  - libpcap
  - libsqlite
  - libxml2=2.13
  - lz4-c
  - xxhash
  - yaml
  - zlib
