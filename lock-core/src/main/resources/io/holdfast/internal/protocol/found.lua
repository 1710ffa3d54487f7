-- Stores a founding certificate that lists this run, or the word 'in-use', if given one. Safe to repeat.
-- Answers '<run id> <seconds until old enough> <certificate that lists this run, or in-use, or ->'.
local marker, maxLease, given = KEYS[1], tonumber(ARGV[2]), ARGV[3]
local run, tooYoungFor = age(maxLease)
if given == 'in-use' then
  markInUse(marker)
elseif tooYoungFor > 0 and string.find(given, run, 1, true) then
  redis.call('SET', marker, given, 'PX', MARKER_TTL)
end
local mark = certificateOf(marker, run) or (redis.call('EXISTS', marker) == 1 and 'in-use') or '-'
return run .. ' ' .. tooYoungFor .. ' ' .. mark
