-- Replaces the end of an owner's field with a text that has its thread and trace too. Safe to repeat. Answers 'held' or 'gone'.
-- It is given the same keys as a renewal.
local lock, owner, process = KEYS[1], ARGV[2], ARGV[3]
local start = string.match(onField('HGET', lock, owner) or '', '^%S+ %d+ %d+ ')
if not start then return 'gone' end
redis.call('HSET', lock, owner, start .. process)
return 'held'
