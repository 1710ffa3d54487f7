#!/bin/sh
# Follows orders on standard input, answering each with an empty line. When the input ends, however the JVM behind it
# went, kills the guarded server and removes the directory $1.

# Ctrl-C reaches the whole process group, and this shell has to outlive the JVM.
trap '' HUP INT PIPE QUIT TERM

server=
stop=KILL
while read -r order argument; do
  case $order in
    guard) server=$argument ;;
    forget) [ "$server" = "$argument" ] && server= ;;
    stop-with) stop=$argument ;;
    signal) [ -n "$server" ] && kill -s "$argument" "$server" ;;
  esac
  echo
done

# A frozen server acts on any other signal than KILL only once it runs again.
[ -n "$server" ] && kill -s "$stop" "$server" && [ "$stop" != KILL ] && kill -s CONT "$server"
# A dying server can add one last file.
rm -rf -- "$1" || { sleep 1 && rm -rf -- "$1"; }
