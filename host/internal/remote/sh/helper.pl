# See helper.sh. This uses no module, as a minimal system has none.
$0 = 'wasible';
# Only now does it take the shell's output, which a wrapper around Perl must not write to.
$^O eq 'linux' && open STDOUT, '>&3' or exit;
binmode $_ for STDIN, STDOUT;
$| = 1;
$/ = "\0";

# Perl's own stat has no fractions of a second, so this calls statx, whose number depends on the processor.
open my $self, '<', '/proc/self/exe' or exit;
read $self, my $elf, 20;
close $self;
my $statx = {'2 1 62' => 332, '2 1 183' => 291}->{join ' ', unpack 'x4 C C x12 v', $elf} or exit;

# The fields of $_format in records.sh.
sub describe {
	my ($kind, $path, $flags) = @_;
	my ($here, $no_automount, $basic, $answer) = (-100, 0x800, 0x7ff, "\0" x 256);
	syscall($statx, $here, "$path", $flags | $no_automount, $basic, $answer) == 0 or return '';
	my ($block, $links, $uid, $gid, $mode, $inode, $size, $blocks, @times) = unpack 'x4 L x8 L3 S x2 Q3 x8 q L x20 (q L x4)2', $answer;
	my ($atime, $ctime, $mtime) = map { $times[$_] + $times[$_ + 1] / 1e9 } 0, 2, 4;
	my ($rmajor, $rminor, $major, $minor) = unpack 'x128 L4', $answer;
	my $device = ($major >> 12) << 44 | ($minor >> 8) << 20 | ($major & 0xfff) << 8 | $minor & 0xff;
	sprintf "%s%x:%u:%u:%u:%u:%u:%u:%u:%u:%x:%x:%.9f:%.9f:%.9f:%s:%s:%s//\n", $kind, $mode, $uid, $gid, $size, $inode, $device,
		$links, $blocks, $block, $rmajor, $rminor, $atime, $mtime, $ctime, scalar(getpwuid $uid) // 'UNKNOWN', scalar(getgrgid $gid) // 'UNKNOWN', $path;
}

sub content {
	my ($path, $most) = @_;
	-f $path && -s _ && -s _ <= $most && open my $file, '<:unix', $path or return;
	my ($data, $got) = ('');
	1 while ($got = sysread $file, $data, 65536, length $data) && length $data <= $most;
	defined $got && !$got ? $data : undef;
}

# Each gives a status, and what to print.
my %requests = (
	look => sub {
		my ($follow, $status, $records, $no_follow) = (shift, 0, '', 0x100);
		for my $path (@_) {
			$records .= describe('S', $path, $no_follow) || do { $status = 1; next };
			my $target = readlink($path) // next;
			$records .= "L$path//\n$target\n\0" . ($follow ? describe('F', $path, 0) : '');
		}
		$status, $records;
	},
	# A small file is sent for the controller to hash.
	sum => sub { my $data = content($_[0], 1 << 14) // return 2, ''; 0, 'D' . length($data) . ":$_[0]//\n$data" },
	read => sub { my $data = content($_[0], 1 << 20) // return 2, ''; 0, $data },
);

describe('S', '/', 0) or exit;
print STDERR "ready\n";
while (chomp(my $count = <STDIN>)) {
	chomp(my ($request, @words) = map { scalar <STDIN> } 1 .. $count);
	my ($status, $answer) = $requests{$request}->(@words);
	print STDERR '+';
	print STDOUT $answer or exit;
	print STDERR "$status\n";
}
