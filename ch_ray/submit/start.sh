# A job's entry point: `sh start.sh COMMAND SETTING...`, in the unpacked parcel, on the head.
# W&B's offline files would otherwise go in the parcel, which Ray deletes.
[ -w "$HOME" ] && export WANDB_DIR="${WANDB_DIR:-$HOME}"
# Ray does not say which Python it runs in, and a virtual environment need not have been activated.
for python in python python3 "$CH_RAY_SUBMITTERS_PYTHON"; do
  if "$python" -c 'import importlib.util as u, sys; sys.exit(not (u.find_spec("ray") and u.find_spec("pyboy")))' 2>/dev/null; then
    "$python" -m ch_ray.submit.libraries && exec "$python" -m ch_ray "$@"
    exit 2
  fi
done
echo "ch: No python on the head's PATH has ch_ray's libraries. Install ch_ray on every node, and start Ray from that environment."
exit 2
