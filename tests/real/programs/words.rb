# words.rb threads|processes FILE...: counts the files' words, with two workers.
way, *paths = ARGV
shares = paths.each_slice((paths.size + 1) / 2)

def count(paths)
  counts = Hash.new(0)
  paths.each { |path| File.read(path).each_line { |line| line.split.each { |word| counts[word] += 1 } } }
  puts counts.size
end

if way == "threads"
  shares.map { |share| Thread.new { count(share) } }.each(&:join)
else
  shares.each { |share| fork { count(share) } }
  Process.waitall
end
