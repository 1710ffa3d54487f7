-- The simple case of release.lua, for several locks at once. Safe to repeat. Answers for each lock as that script does, or with
-- false if it has left the lock alone, since that has a queue or shared holders, or cannot be written.
-- Each lock has three keys: itself, its queue and its scores. The owners follow the first argument.
local keys, answers = KEYS, {}
for index = 1, #keys / 3 do
  local at = 3 * index - 2
  local removed = redis.call('EXISTS', keys[at + 1], keys[at + 2]) == 0 and redis.pcall('HDEL', keys[at], ARGV[1 + index])
  answers[index] = (removed == 1 and 'held') or (removed == 0 and 'gone')
end
return answers
