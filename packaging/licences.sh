# shellcheck shell=bash disable=SC2154
# For stage.sh: the licences of the conda-forge packages from which a tree has files or code.

# No file of these shows: they are compiled into the programs, or, as freetype, hold the licence of
# another package's library.
readonly unseen_packages=(cli11 cuda-cudart-static cuda-nvml-dev eigen freetype libopenssl-static
  nlohmann_json)

# Notes a file of an environment, in the form in which its package's record lists it.
note_third_party() {
  local file
  file=$(readlink -f "$1")
  file=${file#"$environment"/}
  # A Python package's record has another depth than its files.
  [[ $file != */nilearn/* ]] || file=nilearn/${file##*/nilearn/}
  echo "${file#"$files"/}\"" >>"$scratch/third-party"
}

# field NAME RECORD
field() { sed -n "s/^ \{2,4\}\"$1\": \"\(.*\)\",\{0,1\}\$/\1/p" "$2" | head -n 1; }

add_licences() {
  local folder=$1 name record unpacked records=()
  [[ -e $scratch/third-party ]] || return 0
  mapfile -t records < <(grep -lFf "$scratch/third-party" {"$environment","$files"}/conda-meta/*.json)
  for name in "${unseen_packages[@]}"; do
    records+=({"$environment","$files"}/conda-meta/"$name"-[0-9]*.json)
  done
  for record in "${records[@]}"; do
    name=$(field name "$record")
    unpacked=$(field extracted_package_dir "$record")
    [[ -d $unpacked/info ]] ||
      die "the licence of $name is no longer in the installer's cache. Delete ${record%/conda-meta/*}, and run this again."
    mkdir -p "$folder/$name"
    {
      echo "$name $(field version "$record"), build $(field build "$record") of conda-forge"
      echo "Licence: $(field license "$record")"
      echo "Home: $(field home "$unpacked/info/about.json")"
    } >"$folder/$name/ABOUT"
    if [[ -d $unpacked/info/licenses ]]; then
      cp -RL --no-preserve=mode "$unpacked/info/licenses/." "$folder/$name"
    fi
    # Some install theirs.
    sed -n 's,^ *"share/licenses/\(.*\)"\,\?$,\1,p' "$record" | sort -u |
      (cd "$environment/share/licenses" && xargs -r -d '\n' cp --parents --no-preserve=mode -t "$folder/$name")
  done
}
