# index.pl wide|narrow FILE...: two workers count words, and append to one index under a lock.
# A wide lock covers the counting too.
use strict;
use warnings;
use Fcntl ':flock';

my ($span, @files) = @ARGV;

sub index_file {
	my ($file) = @_;
	my %count;
	open my $index, '>>', 'index' or die "index: $!";
	open my $text, '<', $file or die "$file: $!";
	flock $index, LOCK_EX if $span eq 'wide';
	while (<$text>) { $count{$_}++ for split }
	flock $index, LOCK_EX;
	print $index "$file ", scalar(keys %count), "\n";
	close $index or die "index: $!";
}

unlink 'index';
for my $worker (0, 1) {
	next if fork // die "fork: $!";
	index_file($files[$_]) for grep { $_ % 2 == $worker } 0 .. $#files;
	exit;
}
while (wait > 0) { exit 1 if $? }
