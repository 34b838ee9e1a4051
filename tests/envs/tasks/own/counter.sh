# A task in another language: say UP three times.
count=0
echo "a banner, which is no answer"
while read -r request; do
  refused=false
  case "$request" in
    *UP*) count=$((count + 1)) ;;
    *DOWN*) refused=true ;;
    *CRASH*) echo "the motor is on fire" >&2; exit 1 ;;
    *HANG*) sleep 600 ;;
    *LIE*) echo '{"observation": "", "completed": false, "score": 101}'; continue ;;
  esac
  [ "$count" = 3 ] && completed=true || completed=false
  echo "{\"observation\": \"At $count.\", \"completed\": $completed, \"refused\": $refused, \"feedback\": \"Clank.\", \"state\": {\"pid\": $$}}"
done
