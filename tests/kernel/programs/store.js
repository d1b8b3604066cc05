// Runs in one compiled function, called by another. Prints its pid.
function countStock(n) {
	let total = 0;
	for (let i = 0; i < n; i++) total = (total + i) % 1000003;
	return total;
}

function openStore() {
	while (process.cpuUsage().user < 400000) countStock(1000000);
}

openStore();
console.log(process.pid);
