# Sourced from the repository's root by the scripts that need the peers or the linters.
#
# JUNCTURE_TOOLS   folder to install them in; what it already holds is reused (default: a temporary one)
# JUNCTURE_SHARED  folder with corpus/, peers/ and conformance.py (default: ../shared)

fail() {
	echo "$*" >&2
	exit 1
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "${JUNCTURE_TOOLS:=$scratch/tools}"
tools=$(cd "$JUNCTURE_TOOLS" && pwd)
export CGO_ENABLED=0 PYTHONDONTWRITEBYTECODE=1

# The corpus is other people's work, so a checkout may well be without it. A folder that was named must be there.
shared=${JUNCTURE_SHARED:-../shared}
if [[ -d $shared/corpus ]]; then
	shared=$(cd "$shared" && pwd)
	export JUNCTURE_CORPUS=$shared/corpus
elif [[ -n ${JUNCTURE_SHARED:-} ]]; then
	fail "JUNCTURE_SHARED is $shared, which has no corpus/"
else
	shared=
fi

# provide FOLDER PACKAGE... installs from conda-forge, unless the folder has every package.
provide() {
	local prefix=$tools/$1 verb=create package
	shift
	[[ -d $prefix/conda-meta ]] && verb=install
	for package; do
		if ! compgen -G "$prefix/conda-meta/${package/=/-}[.-]*.json" >/dev/null; then
			command -v micromamba >/dev/null || fail "micromamba is needed to install $*"
			micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
			return
		fi
	done
}

provide_python() {
	provide peers python=3.11 pyagrum=2.3 pandas quantecon pip scikit-learn
	export JUNCTURE_PYTHON=$tools/peers/bin/python
}

provide_dask() {
	provide_python
	provide peers python=3.11 distributed pyarrow-core libparquet
}

provide_hmmlearn() {
	provide hmmlearn hmmlearn=0.3
	export JUNCTURE_HMMLEARN=$tools/hmmlearn/bin/python
}

provide_r() {
	provide r r-bnlearn
	export JUNCTURE_RSCRIPT=$tools/r/bin/Rscript
}

provide_linters() {
	provide peers python=3.11 golangci-lint=2.12 ruff=0.16 mypy=2.3
}
