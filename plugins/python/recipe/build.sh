#!/bin/bash
# usage: build.sh WORK OUT [STEP...]
# Builds CPython for WASI from Debian's source packages, and leaves in OUT the interpreter, its library and their licences.
# Debian drops a source package once it has an update. Then set DEBIAN_MIRROR to a day of snapshot.debian.org.
set -euo pipefail

recipe=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" "$2"
work=$(realpath "$1") out=$(realpath "$2")
shift 2

export PATH=$work/wrappers:$work/tools/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$work/zig ZIG_LOCAL_CACHE_DIR=$work/zig
export SOURCE_DATE_EPOCH=1749600000 LC_ALL=C PYTHONHASHSEED=0
jobs=$(nproc)

fetch() {
	local digest path
	while read -r digest path; do
		[[ -f $work/pool/$path ]] || curl -fsS --create-dirs -o "$work/pool/$path" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}/pool/main/$path"
		sha256sum --quiet -c <<<"$digest  $work/pool/$path"
	done <"$recipe/sources"
	[[ -x $work/tools/bin/wasm-opt ]] || micromamba create -qy -p "$work/tools" -c conda-forge zig=0.15.2 python=3.13.5 binaryen=121
}

# usage: unpack_one PACKAGE [FIRST]. Debian's patches are applied from the first whose name starts so.
unpack_one() {
	local tree=$work/trees/$1 pool=$work/pool/${1:0:1}/$1 patch
	rm -rf "$tree" && mkdir -p "$tree"
	tar -xf "$pool"/*.orig.tar.* -C "$tree" --strip-components 1
	(($# > 1)) || return 0
	tar -xf "$pool"/*.debian.tar.* -C "$tree"
	sed -n "/^$2/,\$p" "$tree/debian/patches/series" | grep '^[^#]' | while read -r patch; do
		patch -s -p1 -d "$tree" <"$tree/debian/patches/$patch"
	done
}

unpack() {
	unpack_one python3.13 CVE- # those before are for Debian's layout
	unpack_one zlib .
	unpack_one xz-utils .
	unpack_one bzip2 # Debian changes only its programs
	mkdir -p "$work/wrappers"
	sed "s|@WORK@|$work|" "$recipe/wasi-cc" >"$work/wrappers/wasi-cc"
	printf '#!/bin/sh\nexec zig ar "$@"\n' >"$work/wrappers/wasi-ar"
	chmod +x "$work"/wrappers/*
}

# usage: library NAME FLAGS FILE...
library() {
	local name=$1 flags
	read -ra flags <<<"$2"
	shift 2
	rm -rf "$work/objects/$name" && mkdir -p "$work/objects/$name" && cd "$work/objects/$name"
	printf '%s\n' "$@" | xargs -P "$jobs" -I{} wasi-cc -O2 -DNDEBUG "${flags[@]}" -c {}
	wasi-ar rcs "../lib$name.a" ./*.o
}

libraries() {
	local xz=$work/trees/xz-utils/src flags name files=()
	library z "" "$work"/trees/zlib/{adler32,compress,crc32,deflate,infback,inffast,inflate,inftrees,trees,uncompr,zutil}.c
	library bz2 -DBZ_NO_STDIO "$work"/trees/bzip2/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib}.c
	flags="-DHAVE_STDBOOL_H -DHAVE_STDINT_H -DHAVE_INTTYPES_H -DHAVE_LIMITS_H -DHAVE_STRING_H -DHAVE_ENCODERS -DHAVE_DECODERS -I$xz/common"
	for name in api check common delta lz lzma rangecoder simple; do flags+=" -I$xz/liblzma/$name"; done
	for name in CHECK_{CRC32,CRC64,SHA256} MF_{HC3,HC4,BT2,BT3,BT4} {EN,DE}CODER_{LZMA1,LZMA2,DELTA,X86,ARM,ARM64}; do flags+=" -DHAVE_$name"; done
	for name in "$xz"/liblzma/*/*.c; do
		[[ $name =~ (_mt|_small|gen|hardware_.*|outqueue|lzip_decoder|armthumb|ia64|powerpc|riscv|sparc)\.c$ ]] || files+=("$name")
	done
	library lzma "$flags" "${files[@]}"
}

configure() {
	local python=../trees/python3.13
	rm -rf "$work/build" && mkdir -p "$work/build" && cd "$work/build"
	echo 'int main(void) {}' >empty.c && wasi-cc -O1 empty.c -o empty.wasm # so that zig builds its libc
	python3.13 "$recipe/functions.py" "$work/zig" $python/configure | cat - $python/Tools/wasm/config.site-wasm32-wasi "$recipe/config.site" >config.site
	CONFIG_SITE=$PWD/config.site CC=wasi-cc AR=wasi-ar RANLIB=true READELF=true PKG_CONFIG=false CFLAGS=-O1 OPT=-DNDEBUG \
		ZLIB_CFLAGS=-I../trees/zlib ZLIB_LIBS=../objects/libz.a BZIP2_CFLAGS=-I../trees/bzip2 BZIP2_LIBS=../objects/libbz2.a \
		LIBLZMA_CFLAGS=-I../trees/xz-utils/src/liblzma/api LIBLZMA_LIBS=../objects/liblzma.a \
		$python/configure -q -C --host=wasm32-unknown-wasi --build=x86_64-pc-linux-gnu --with-build-python="$work/tools/bin/python3.13" \
		--prefix=/ --disable-test-modules --without-ensurepip --without-doc-strings --without-mimalloc --with-pymalloc --disable-ipv6
}

archives=(libpython3.13.a Modules/expat/libexpat.a Modules/_hacl/libHacl_Hash_SHA2.a)

# main.c has the two functions that are renamed.
compile() { make -s -C "$work/build" -j"$jobs" EXTRA_CFLAGS="-O2 -w -Dlocaltime_r=zoned_localtime -Dmktime=zoned_mktime" "${archives[@]}"; }

link() {
	local include=../trees/python3.13/Include
	cd "$work/build"
	wasi-cc -O2 -DNDEBUG -D_WASI_EMULATED_SIGNAL -mexec-model=reactor -I. -I$include -I$include/internal -I$include/internal/mimalloc \
		"$recipe/main.c" "${archives[@]}" ../objects/lib{z,bz2,lzma}.a -Wl,-z,stack-size=4194304 -s -o "$work/plain.wasm"
	# With low memory unused, constants fold into offsets, and wazero then checks a struct's bounds once.
	wasm-opt --enable-{bulk-memory,sign-ext,nontrapping-float-to-int,mutable-globals,multivalue,reference-types} -O3 --low-memory-unused \
		"$work/plain.wasm" -o "$work/linked.wasm"
}

finish() {
	local name libc=$work/tools/lib/zig/libc/wasi
	(cd "$recipe" && go run ./finish "$work/linked.wasm" "$out")
	python3.13 "$recipe/stdlib.py" "$work/trees/python3.13/Lib" "$out/stdlib.zip"
	for name in "$work"/trees/{python3.13/{LICENSE,Doc/license.rst},zlib/LICENSE,bzip2/LICENSE,xz-utils/COPYING.0BSD} \
		"$libc"/{LICENSE,LICENSE-MIT,libc-bottom-half/cloudlibc/LICENSE} "$libc/../musl/COPYRIGHT"; do
		printf '==== %s\n\n' "$(realpath "$name" | sed -E 's#.*/(trees|zig/libc)/##')"
		cat "$name"
		echo
	done >"$out/LICENSES"
	"$recipe/digests.sh" "$out" >"$out/digests"
}

(($#)) || set -- fetch unpack libraries configure compile link finish
for step; do
	echo "== $step"
	"$step"
done
