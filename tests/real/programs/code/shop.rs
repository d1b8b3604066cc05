// shop path|locks|sync [FUNCTION]: as shop.c.
use std::{env, fs::File, io::Write, sync::Mutex, thread, time::Duration};

const CLOCK_THREAD_CPUTIME_ID: i32 = 3;

extern "C" {
    fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
}

fn thread_ms() -> f64 {
    let mut now = [0; 2];
    unsafe { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut now) };
    now[0] as f64 * 1e3 + now[1] as f64 / 1e6
}

fn is_halved(function: &str) -> bool {
    env::args().nth(2).as_deref() == Some(function)
}

macro_rules! worker {
    ($name:ident, $ms:expr) => {
        #[inline(never)]
        fn $name() {
            let end = thread_ms() + if is_halved(stringify!($name)) { $ms / 2.0 } else { $ms };
            while thread_ms() < end {
                for step in 0..50000 {
                    unsafe { std::ptr::read_volatile(&step) };
                }
            }
        }
    };
}

worker!(checksum, 500.0);
worker!(load, 290.0);
worker!(arrange, 310.0);
worker!(render, 400.0);
worker!(parse, 1.0);
worker!(rebalance, 4.0);

fn off_path() {
    let sum = thread::spawn(checksum);
    load();
    arrange();
    render();
    sum.join().unwrap();
}

static TABLE: Mutex<u64> = Mutex::new(0);
static LOG: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn update_table() {
    let mut rows = TABLE.lock().unwrap();
    rebalance();
    *rows += 1;
}

#[inline(never)]
fn append_log() {
    let mut lines = LOG.lock().unwrap();
    thread::sleep(Duration::from_millis(2));
    *lines += 1;
}

fn two_locks() {
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for _ in 0..80 {
                    parse();
                    update_table();
                }
            });
        }
        for _ in 0..6 {
            scope.spawn(|| {
                for _ in 0..33 {
                    append_log();
                    thread::sleep(Duration::from_micros(100));
                }
            });
        }
    });
}

#[inline(never)]
fn commit_record(file: &mut File) {
    file.write_all(b"order\n").unwrap();
    file.sync_data().unwrap();
}

fn synced() {
    let mut orders = File::create("orders.wal").unwrap();
    let mut audit = File::create("audit.log").unwrap();
    let commits_all = !is_halved("commit_record");
    for i in 0..6000 {
        audit.write_all(b"seen\n").unwrap();
        if i % 2 == 1 || commits_all {
            commit_record(&mut orders);
        }
    }
}

fn main() {
    match env::args().nth(1).as_deref() {
        Some("path") => off_path(),
        Some("locks") => two_locks(),
        _ => synced(),
    }
}
