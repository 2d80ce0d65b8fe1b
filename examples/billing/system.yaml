# PostgreSQL, a web service with two replicas, and a worker. One monthly subscription begins on 31 January 2028.
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: db}
  ports: [{port: 5432}]
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports: [{port: 8080}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: postgres
          image: postgres:17
          # For a trial only: it keeps no data, and takes no password.
          command: [runuser, -u, postgres, --, sh, -ec]
          args:
            - |
              export PGDATA=/tmp/data PATH=/usr/lib/postgresql/17/bin:$PATH
              initdb --no-sync
              echo 'host all all all trust' >>$PGDATA/pg_hba.conf
              postgres --single postgres <<'END'
              create table subscriptions (customer text, since date);
              create table invoices (customer text, due date, issued date default current_date, unique (customer, due));
              insert into subscriptions values ('acme', '2028-01-31');
              END
              exec postgres -h '*' -k /tmp
          readinessProbe:
            tcpSocket: {port: 5432}
            periodSeconds: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: web}
      containers:
        - name: web
          image: postgres:17   # for psql and Perl
          # /renew bills what is due by this service's date, and the database stamps each invoice with its own.
          command: [perl, -MIO::Socket::INET, -MPOSIX=strftime, -e]
          args:
            - |
              my $server = IO::Socket::INET->new(LocalPort => 8080, Listen => 16, ReuseAddr => 1) or die $!;
              while (my $client = $server->accept) {
                my $request = <$client> // next;
                while (<$client>) { last unless /\S/ }
                my $today = strftime '%F', gmtime;
                my $sql = $request =~ m{^GET /renew }
                  ? "insert into invoices select customer, since + months * interval '1 month'
                     from subscriptions, generate_series(1, 120) months
                     where since + months * interval '1 month' <= '$today' on conflict do nothing"
                  : "select customer || ': due ' || due || ', issued ' || issued from invoices order by due";
                open my $rows, '-|', '/usr/lib/postgresql/17/bin/psql', '-h', $ENV{DB_SERVICE_HOST}, '-U', 'postgres', '-Atqc', $sql;
                print $client "HTTP/1.0 200 OK\r\n\r\n", <$rows>;
              }
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: worker
          image: busybox:stable
          command: [sh, -c, 'while sleep 1h; do wget -qO- "http://$WEB_SERVICE_HOST:8080/renew"; done']
