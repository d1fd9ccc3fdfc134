"""What runs on the other machine, which needs only `sh`, rsync and the usual POSIX tools."""

import shlex

GREET = r"""
for tool in rsync ps awk; do
  command -v "$tool" >/dev/null || { echo "it has no $tool"; exit 1; }
done
cd && mkdir -p "$folder" && cd -P "$folder" && echo "agentkit-folder: $PWD"
"""

# The manifest names what agentkit put in a copy, with a slash after each folder. Nothing else is
# ever removed, and what lies in the way of a new file is moved aside. The new manifest is in place
# before any file is sent, so a transfer that breaks off leaves nothing unlisted. A new line of the
# form `//DIGEST/NAME` gives that file a new time.
PREPARE_COPY = r"""
set -e
export LC_ALL=C
(umask 077; mkdir -p "$home")
cd "$home"
mkdir -p files
next=$(mktemp manifest.XXXXXX)
trap 'rm -f "$home/$next"' EXIT
sed '/^\/end$/q' >"$next"
[ "$(tail -n 1 "$next")" = /end ]
[ -e manifest ] || echo /end >manifest
! cmp -s manifest "$next" || exit 0
cd -P files
top=$PWD
only_in() { awk 'NR == FNR { seen[$0]; next } !($0 in seen)' "../$2" "../$1"; }
only_in manifest "$next" | grep -v '^//' | sort -r | while IFS= read -r name; do
  path=$top/${name%/}
  [ "$(cd -P "${path%/*}" 2>/dev/null && pwd)" = "${path%/*}" ] || continue
  case $name in
    */) rmdir "$path" 2>/dev/null || true ;;
    *) if [ -L "$path" ] || [ ! -d "$path" ]; then rm -f "$path"; fi ;;
  esac
done
only_in "$next" manifest | grep -v '^//' | while IFS= read -r name; do
  path=$top/${name%/}
  [ -e "$path" ] || [ -L "$path" ] || continue
  case $name in */) [ -L "$path" ] || [ ! -d "$path" ] || continue ;; esac
  aside=$home/displaced/${next#manifest.}/${name%/}
  mkdir -p "${aside%/*}"
  mv "$path" "$aside"
  echo "agentkit: moved $name, which was in the way, to $aside" >&2
done
only_in "$next" manifest | sed -n 's|^//[^/]*/|./|p' | while IFS= read -r name; do
  [ -L "$name" ] || [ ! -f "$name" ] || touch "$name"
done
mv "../$next" ../manifest
"""

# Its input is a line for each event: a heartbeat (B), a line of data (D), the end of data with what
# follows its last newline (E), an interrupt (I).
# When that input ends or falls silent, the reader stops all that the command started. sshd
# gives each command a session of its own, which holds even what has left its process group.
SUPERVISE = r"""
run=$(mktemp -d) && mkfifo "$run/input" || exit
family() {
  ps -A -o pid= -o ppid= -o pgid= -o sess= -o rss= -o stat= | awk -v top=$$ -v me="$1" '
    $6 !~ /^Z/ { parent[$1] = $2; size[$1] = $5; has_child[$2] = 1 }
    $1 == top || $3 == top || $4 == top { ours[$1] }
    END {
      for (pid in parent) {
        is_ours = 0
        for (up = pid; up in parent && up != me && up > 1; up = parent[up])
          if (up in ours) is_ours = 1
        if (is_ours && up != me) print pid, size[pid], (pid in has_child) ? "inner" : "leaf"
      }
    }'
}
own_pid() { exec sh -c 'echo $PPID'; }
stop() {
  trap '' TERM
  : >"$run/lost"
  known=$(family "$reader" | cut -d ' ' -f 1)
  kill -s TERM $known
  for _ in 1 2; do [ "$(family "$reader")" ] && sleep 1; done
  kill -s KILL $known $(family "$reader" | cut -d ' ' -f 1)
  rm -rf "$run"
}
exec 3<&0
trap : INT
(
  reader=$(own_pid) LC_ALL=C
  exec 4>"$run/input"
  trap '' HUP INT PIPE
  trap exit TERM
  trap stop EXIT
  while IFS= read -r line; do
    : >"$run/heard"
    case $line in
      D*) printf '%s\n' "${line#D}" >&4 ;;
      E*) printf %s "${line#E}" >&4; exec 4>&- ;;
      I) kill -s INT $(family "$reader" | awk '$3 == "leaf" { print $1 }') ;;
    esac
  done
) <&3 >/dev/null 2>&1 &
reader=$!
(
  trap '' INT
  silent=0
  while sleep 1 && [ "$silent" -lt "$patience" ]; do
    rm "$run/heard" && silent=0 || silent=$((silent + 1))
    [ "$memory_kb" ] || continue
    largest=$(family "$reader" | sort -n -k 2 | awk -v most="$memory_kb" '
      { sum += $2; pid = $1 } END { if (sum > most) print pid }')
    [ -z "$largest" ] || { : >"$run/memory"; kill -s KILL "$largest"; }
  done
  kill -s TERM "$reader"
) >/dev/null 2>&1 3<&- &
[ "$(locale charmap 2>&1)" = UTF-8 ] || export LC_ALL=C.UTF-8
export LANGUAGE=C
sh -c "$script" <"$run/input" 2>&1 3<&-
status=$?
[ ! -e "$run/memory" ] || echo "agentkit: stopped at the memory limit of $((memory_kb / 1024)) MB"
[ -e "$run/lost" ] || printf '\036%s %s\n' "$token" "$status"
"""


def with_variables(script: str, /, **variables: object) -> str:
    settings = (f"{name}={shlex.quote(str(value))}\n" for name, value in variables.items())
    return "".join(settings) + script
