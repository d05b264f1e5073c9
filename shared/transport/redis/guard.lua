-- Goes before every other script.
--
-- A snapshot is a hash with its `version`, `position` and `origin`, and for each patient a head (h:) and the length
-- of the log (n:). Each log is a string of its own, as only those can be appended to.
local snapshot, queue, expiries = KEYS[1], KEYS[2], KEYS[3]
local logs = snapshot .. ':log:'

-- Each change names the version that it expects and the one that it leaves, both unique to the claim. So a change
-- runs once however often it is sent, and never on data that was emptied, rolled back or claimed by another.
local expected, following = ARGV[1], ARGV[2]
local version = redis.call('HGET', snapshot, 'version')

local function lost()
  return redis.error_reply('LOST the snapshot is not as this worker left it')
end

-- For a snapshot that lacks a key, as after an eviction: the next claim must not trust any of it.
local function discard()
  redis.call('UNLINK', snapshot)
  return lost()
end

local function change(apply)
  if version == following then return 1 end
  if version ~= expected then return lost() end
  local failure = apply()
  if failure then return failure end
  redis.call('HSET', snapshot, 'version', following)
  return 1
end
