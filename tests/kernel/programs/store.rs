// Runs in a method, and waits for a static mutex.
use std::{sync::Mutex, thread, time::Duration};

static STOCK_LOCK: Mutex<u32> = Mutex::new(0);

struct Store;

impl Store {
    #[inline(never)]
    fn count(&self) {
        let mut total = 0u64;
        for i in 0..200_000_000 {
            unsafe { std::ptr::write_volatile(&mut total, i) };
        }
    }

    #[inline(never)]
    fn take(&self) {
        *STOCK_LOCK.lock().unwrap() += 1;
    }
}

fn main() {
    let guard = STOCK_LOCK.lock().unwrap();
    let other = thread::spawn(|| Store.take());
    Store.count();
    thread::sleep(Duration::from_millis(300));
    drop(guard);
    other.join().unwrap();
}
